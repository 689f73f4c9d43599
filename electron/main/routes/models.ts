import type { Services } from '../../services.ts';

export function modelsRoutes(_services: Services) {
  return {};
}
