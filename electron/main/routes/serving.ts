import type { Services } from '../../services.ts';

export function servingRoutes(_services: Services) {
  return {};
}
