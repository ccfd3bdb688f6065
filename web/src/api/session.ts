import { request, type Endpoint } from "./client";
import { useReply } from "./useReply";

interface Session {
  name: string | null;
  has_provider: boolean;
  can_sign_out: boolean;
}

const ADDRESS: Endpoint<Session> = "auth/session";

export const useSession = () => useReply(ADDRESS).latest;

/** The server adds this to an address when a sign-in at the provider has failed. */
export const FAILURE_PARAMETER = "sign-in-failed";

function returnAddress() {
  return new URLSearchParams(location.search).has(FAILURE_PARAMETER) ? document.baseURI : location.href;
}

export const providerAddress = () =>
  `auth/login?next=${encodeURIComponent(returnAddress().slice(document.baseURI.length))}`;

export const signInWithToken = (token: string) =>
  change("auth/token", returnAddress(), { Authorization: `Bearer ${encodeURIComponent(token.trim())}` });

export const signOut = () => change("auth/logout", document.baseURI);

/** Loading the page again drops every reply that it has kept. */
async function change(address: string, next: string, headers = {}) {
  await request(address, { method: "POST", headers: { "X-Requested-With": "nearmiss", ...headers } });
  history.replaceState(null, "", next);
  location.reload();
}
