import { ApiSection } from './ApiSection.tsx';
import { RemoteServersSection } from './RemoteServersSection.tsx';

export function ServingSettings() {
  return (
    <>
      <ApiSection />
      <RemoteServersSection />
    </>
  );
}
