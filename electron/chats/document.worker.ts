import { readDocument } from './attachments/document.ts';
import { serveJob } from './worker-job.ts';

await serveJob(readDocument);
