import { type Shape, shapeModel } from '../../support/shapes.ts';
import type { Workload } from './client.ts';
import { medianOfRounds, printHeading, printRow, times } from './figures.ts';
import { loadHeadroom, runtime, sameFlags } from './headroom.ts';
import { llamaCpp } from './llama-cpp.ts';

/** Generation with the whole model on the GPU or on the CPU, where placement can't help. */
export async function compareOnOneDevice(
  shapes: Shape[],
  backend: 'cpu' | 'vulkan',
  workload: Workload,
  rounds: number,
): Promise<void> {
  const peer = await llamaCpp(runtime.engine, backend);
  printHeading(`All on ${backend}, tokens a second`, 'Headroom', 'llama-bench', 'Ratio (target 0.95×)');
  for (const shape of shapes) {
    const path = await shapeModel(shape);
    const { ours, theirs } = await medianOfRounds(rounds, async () => {
      const headroom = await loadHeadroom(path, { backend, contextSize: 8192 });
      const { tokensPerSecond } = await headroom.time(workload).finally(headroom[Symbol.asyncDispose]);
      const { plan } = headroom;
      const flags = [...sameFlags(path, plan), '-ngl', String(plan.load.gpuLayers)];
      return {
        ours: tokensPerSecond,

        theirs: await peer.generate(flags, workload),
      };
    });
    printRow(shape, ours, theirs, times(ours / theirs));
  }
}
