import { useLayoutEffect } from "preact/hooks";

/** While there is a `dismiss`, a tap on anything but `inside`, which is a selector, calls it and does nothing else. */
export function useDismiss(inside: string, dismiss?: () => void) {
  useLayoutEffect(() => {
    if (!dismiss) return;
    const listener = (event: MouseEvent) => {
      if ((event.target as Element).closest(inside)) return;
      dismiss();
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("click", listener, { capture: true });
    return () => removeEventListener("click", listener, { capture: true });
  });
}
