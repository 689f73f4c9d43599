import type { ModelRef } from '../../electron/contract/answer.ts';
import type { ModelTraits } from '../../electron/contract/engine.ts';
import { useEngineStatus } from '../rpc.ts';

export function modelKey(model: ModelRef): string {
  return model.kind === 'local' ? model.path : `${model.serverId}/${model.modelId}`;
}

export function useModel(): ModelRef | null {
  return useEngineStatus()?.model ?? null;
}

/** Known only while the window's model is loaded. */
export function useModelTraits(): ModelTraits | null {
  const status = useEngineStatus();
  return status?.model?.kind === 'local' && 'traits' in status.state ? status.state.traits : null;
}
