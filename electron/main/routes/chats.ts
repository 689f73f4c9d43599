import type { Services } from '../../services.ts';

export function chatsRoutes(_services: Services) {
  return {};
}
