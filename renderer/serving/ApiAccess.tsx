import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { type ApiSettings, DEFAULT_API_PORT } from '../../electron/contract/serving.ts';
import { queries, rpc } from '../rpc.ts';
import { NumberField } from '../ui/NumberField.tsx';
import { Row } from '../ui/Page.tsx';
import { Switch } from '../ui/Switch.tsx';
import { TextField } from '../ui/TextField.tsx';

/** Where the server listens, and who may call it. */
export function ApiAccess({ settings }: { settings: ApiSettings }) {
  const networkTitle = 'Let other computers connect';
  const keepTitle = 'Remember programs’ prompts on disk';
  return (
    <>
      <Row title="Port">
        <div className="w-24">
          <NumberField
            hideLabel
            label="Port"
            minValue={1}
            maxValue={65_535}
            formatOptions={{ useGrouping: false, maximumFractionDigits: 0 }}
            value={settings.port}
            onChange={(port = DEFAULT_API_PORT) => rpc.serving.changeApi({ port })}
          />
        </div>
      </Row>
      <Row
        title={networkTitle}
        description="They need the key. Nothing is encrypted, so use this only on a network you trust."
      >
        <Switch
          hideLabel
          label={networkTitle}
          isSelected={settings.onNetwork}
          onChange={(onNetwork) => rpc.serving.changeApi({ onNetwork })}
        />
      </Row>
      <Row
        title={keepTitle}
        description="Long prompts then needn’t be read again after a restart. Turning this off removes them."
      >
        <Switch
          hideLabel
          label={keepTitle}
          isSelected={settings.keepsPrompts ?? false}
          onChange={(keepsPrompts) => rpc.serving.changeApi({ keepsPrompts })}
        />
      </Row>
      <AllowedOrigins key={settings.origins.join()} saved={settings.origins.join(', ')} />
    </>
  );
}

function AllowedOrigins({ saved }: { saved: string }) {
  const [text, setText] = useState(saved);
  const change = useMutation(queries.serving.changeApi.mutationOptions());
  function save(): void {
    if (text === saved) change.reset();
    else change.mutate({ origins: text.split(/[\s,]+/).filter(Boolean) });
  }
  return (
    <div className="px-4 py-3">
      <TextField
        label="Allowed web pages"
        description="A page in a browser can call the API only if its address is here. Put commas between several."
        placeholder="None"
        value={text}
        error={change.error?.message}
        onChange={setText}
        onBlur={save}
        onKeyDown={(event) => (event.key === 'Enter' ? save() : event.continuePropagation())}
      />
    </div>
  );
}
