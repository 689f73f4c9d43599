import { machine } from 'node:os';
import { join } from 'node:path';
import { CACHE_FOLDER } from './cache.ts';
import { condaPackage } from './conda.ts';

/** `auto` passes a software device over, and its threads compete with the engine's. */
export const ON_VULKAN = ['--backend', 'vulkan', '--threads', '1'];

/**
 * The environment that gives the engine a real Vulkan device without a graphics card: Mesa's lavapipe.
 * With `badKernel` it keeps its cooperative matrices, which silently give wrong logits after most prompts of
 * 257 to 511 tokens whose length is no multiple of 8.
 */
export async function softwareVulkan({ badKernel = false } = {}): Promise<Record<string, string>> {
  const prefix = await condaPackage('mesa-lavapipe', '=26.2.3');
  return {
    VK_ICD_FILENAMES: join(prefix, 'share/vulkan/icd.d', `lvp_icd.${machine()}.json`),
    GGML_VK_VISIBLE_DEVICES: '0',
    ...(!badKernel && { GGML_VK_DISABLE_COOPMAT: '1' }),
    // Compiling the shaders takes half a minute, so they outlive a test's own folders.
    MESA_SHADER_CACHE_DIR: join(CACHE_FOLDER, 'shaders'),
  };
}
