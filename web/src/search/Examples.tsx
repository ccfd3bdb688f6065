import { endpoint } from "../api/client";
import { useReply } from "../api/useReply";
import { searchLink } from "./parameters";

/** Queries that the server has drawn from its own index. */
export function Examples({ most }: { most?: number }) {
  const examples = useReply(endpoint("examples")).reply?.examples;
  if (!examples?.length) return null;
  return (
    <section>
      <h2 class="section-title">Try it on your code</h2>
      <div class="tiles">
        {examples.slice(0, most).map(({ query, description }) => (
          <a key={query} class="tile card" href={searchLink({ q: query })} data-step>
            <code>{query}</code> <small>{description}</small>
          </a>
        ))}
      </div>
    </section>
  );
}
