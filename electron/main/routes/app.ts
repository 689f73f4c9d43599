import type { Services } from '../../services.ts';

export function appRoutes(_services: Services) {
  return {};
}
