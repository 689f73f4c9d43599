import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { canChat } from '../../electron/contract/model-wording.ts';
import type { CatalogueModel, LibraryView } from '../../electron/contract/models.ts';
import { queries, rpc } from '../rpc.ts';

/** The catalogue with each model's fit. It is asked for again when the library changes, since it marks what is there. */
export function useCatalogue(library: LibraryView | undefined): UseQueryResult<CatalogueModel[]> {
  const settledCount = library && !library.isScanning ? library.models.filter(canChat).length : null;
  return useQuery({
    queryKey: [...queries.models.catalogue.key(), settledCount],
    queryFn: () => rpc.models.catalogue(),
    placeholderData: keepPreviousData,
  });
}
