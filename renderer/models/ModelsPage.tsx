import { FolderOpen } from 'lucide-react';
import { runCommand } from '../commands.ts';
import { queries, useWatch } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Card, Page, Section } from '../ui/Page.tsx';
import { CatalogueSection } from './CatalogueSection.tsx';
import { DownloadRow } from './DownloadRow.tsx';
import { DownloadSettings } from './DownloadSettings.tsx';
import { HubSection } from './HubSection.tsx';
import { useScannedLibrary } from './library.ts';
import { LibrarySection } from './LibrarySection.tsx';
import { LoadedSection } from './LoadedSection.tsx';

function Downloads() {
  const downloads = useWatch(queries.models.watchDownloads);
  if (!downloads?.length) return null;
  return (
    <Section title="Downloads">
      <Card>
        {downloads.map((download) => (
          <DownloadRow key={download.id} download={download} />
        ))}
      </Card>
    </Section>
  );
}

export function ModelsPage() {
  const library = useScannedLibrary();
  const open = (
    <Button icon={FolderOpen} onPress={() => runCommand('open-model')}>
      Open a file…
    </Button>
  );
  return (
    <Page
      title="Models"
      description="Drop GGUF files or a folder anywhere. They are used where they lie."
      actions={open}
    >
      {library && (
        <>
          <Downloads />
          <LoadedSection />
          <LibrarySection library={library} />
          <CatalogueSection library={library} />
          <HubSection />
          <DownloadSettings />
        </>
      )}
    </Page>
  );
}
