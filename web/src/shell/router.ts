import { create } from 'zustand';

export interface Route {
  /** Such as `['dataflow', 'orders']`. Empty for the start page. */
  path: string[];
  query: Record<string, string | undefined>;
}

function currentRoute(): Route {
  const [path = '', query = ''] = location.hash.slice(1).split('?');
  try {
    const parts = path.split('/').filter(Boolean).map(decodeURIComponent);
    return { path: parts, query: Object.fromEntries(new URLSearchParams(query)) };
  } catch {
    return { path: [path], query: {} };
  }
}

export const useRoute = create<Route>(currentRoute);

const follow = () => useRoute.setState(currentRoute());
addEventListener('hashchange', follow);

export function hrefOf(path: readonly string[], query: Route['query'] = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#/${path.map(encodeURIComponent).join('/')}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

/** With `replace`, Back skips the view that is left. */
export function navigate(path: readonly string[], query?: Route['query'], { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', hrefOf(path, query));
  follow();
}
