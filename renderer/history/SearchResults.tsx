import { HitText } from './HitText.tsx';
import { type OpenChat, openHit, useSearch } from './search.ts';

export function SearchResults({ query, onOpen }: { query: string; onOpen: OpenChat }) {
  const { hits, isCurrent } = useSearch(query);
  return (
    <section aria-label="Search results" aria-busy={!isCurrent}>
      <p role="status" className={hits?.length === 0 ? 'px-2 py-3 text-muted' : 'sr-only'}>
        {hits && (hits.length === 0 ? 'No chat holds these words.' : `Chats found: ${hits.length}`)}
      </p>
      <ul className="pt-1">
        {hits?.map((hit) => (
          <li key={hit.chatId}>
            <button
              type="button"
              data-stop
              onClick={() => void openHit(hit, onOpen)}
              className="flex w-full rounded-lg px-2 py-1.5 text-start -outline-offset-2 hover:bg-hover"
            >
              <HitText hit={hit} />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
