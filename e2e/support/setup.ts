// Gets the tests' tools and models into the cache, so that no test's time limit has to cover a download.
import { llamaServerProgram } from './llama-server.ts';
import { Unavailable } from './need.ts';
import { realChatModel, realEmbeddingModel } from './real-models.ts';
import { softwareVulkan } from './vulkan.ts';

for (const get of [softwareVulkan, llamaServerProgram, realChatModel, realEmbeddingModel]) {
  try {
    await get();
  } catch (error) {
    if (!(error instanceof Unavailable && error.allowsSkip)) throw error;
    console.warn(`Some tests will be skipped. ${error.message}`);
  }
}
