import type { Services } from '../../services.ts';

export function crashesRoutes(_services: Services) {
  return {};
}
