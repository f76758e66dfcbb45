const storageKey = 'millrace.token';

/** Moves the token from the address, where the history and a shared screen would show it, into this origin's storage. */
function takeFromAddress(): void {
  const given = new URLSearchParams(location.search).get('token');
  if (given === null) return;
  localStorage.setItem(storageKey, given);
  history.replaceState(null, '', location.pathname + location.hash);
}

takeFromAddress();

/** Read each time, since another tab may have been given that of a restarted server. */
export function token(): string {
  return localStorage.getItem(storageKey) ?? '';
}
