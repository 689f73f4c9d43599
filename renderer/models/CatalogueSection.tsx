import { useQuery } from '@tanstack/react-query';
import type { CatalogueModel, LibraryView } from '../../electron/contract/models.ts';
import { formatBytes } from '../../electron/contract/units.ts';
import { queries } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Card, EmptyState, Section } from '../ui/Page.tsx';
import { Tag } from '../ui/Tag.tsx';
import { FitLabel } from './FitLabel.tsx';
import { chatWith, localRef } from './library.ts';
import { ModelRow } from './ModelRow.tsx';
import { OfferRow } from './OfferRow.tsx';
import { useCatalogue } from './useCatalogue.ts';

function EstimateNote() {
  const { data: allowance } = useQuery(queries.models.allowance.queryOptions());
  if (!allowance) return null;
  const { fileRatio, minBytes, maxBytes } = allowance;
  return (
    <p className="text-xs text-muted">
      An estimate goes by the file’s size, plus {Math.round(fileRatio * 100)}% for the chat ({formatBytes(minBytes)} to{' '}
      {formatBytes(maxBytes)}). Download checks the real figures first.
    </p>
  );
}

function CatalogueRow({ model }: { model: CatalogueModel }) {
  const { name, goodFor, bytes, licence, fit, isRecommended, path } = model;
  const row = {
    name,
    about: goodFor,
    facts: [formatBytes(bytes), `Licence: ${licence}`, <FitLabel key="fit" fit={fit} />],
    tags: (
      <>
        {isRecommended && <Tag tone="accent">Recommended</Tag>}
        {path && <Tag>On this computer</Tag>}
      </>
    ),
  };
  if (!path) return <OfferRow {...row} source={name} isPrimary={isRecommended} />;
  return <ModelRow {...row} actions={<Button onPress={() => chatWith(localRef({ path, name }))}>Chat</Button>} />;
}

export function CatalogueSection({ library }: { library: LibraryView }) {
  const { data: models, error } = useCatalogue(library);
  return (
    <Section title="Catalogue" description="Larger models answer better, and smaller ones faster.">
      <Card>
        {models?.map((model) => <CatalogueRow key={model.name} model={model} />) ?? (
          <EmptyState text={error?.message ?? 'Working out what fits this computer…'} />
        )}
      </Card>
      {models?.some(({ fit }) => fit.estimated) && <EstimateNote />}
    </Section>
  );
}
