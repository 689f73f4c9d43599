import { ImageOff } from 'lucide-react';
import { useState } from 'react';
import type { PicturePart } from '../../electron/contract/answer.ts';
import { dataUrlOf } from '../../electron/contract/chat-helpers.ts';

export function Picture({ picture }: { picture: PicturePart }) {
  const [isBroken, setBroken] = useState(false);
  if (isBroken) {
    return (
      <p className="flex items-center gap-2 text-muted">
        <ImageOff aria-hidden className="size-4" />
        This picture is damaged.
      </p>
    );
  }
  return (
    <img
      src={dataUrlOf(picture)}
      alt="Attached"
      draggable={false}
      onError={() => setBroken(true)}
      className="max-h-64 w-fit max-w-full rounded-xl border object-contain"
    />
  );
}
