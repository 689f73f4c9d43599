import { basename } from 'node:path';
import type { ForgePackagerOptions } from '@electron-forge/shared-types';

const GGUF_TYPE = 'app.headroom.gguf';
const AD_HOC = '-';

/** V8 writes the code that it runs, and HEADROOM_ENGINE names libraries that someone else has signed. */
const NODE_ENTITLEMENTS = ['allow-jit', 'allow-unsigned-executable-memory', 'disable-library-validation'].map(
  (name) => `com.apple.security.cs.${name}`,
);

/** The packager signs last, after the fuses are set. Apple silicon runs nothing unsigned, so there is always a signature. */
export function macOptions(env: NodeJS.ProcessEnv): ForgePackagerOptions {
  const { APPLE_ID: appleId, APPLE_APP_PASSWORD: appleIdPassword, APPLE_TEAM_ID: teamId } = env;
  const identity = env.APPLE_SIGNING_IDENTITY || AD_HOC;
  const isAdHoc = identity === AD_HOC;
  return {
    appCategoryType: 'public.app-category.productivity',
    extendInfo: {
      // The engine's own minimum.
      LSMinimumSystemVersion: '14.0',
      CFBundleDocumentTypes: [
        {
          CFBundleTypeName: 'GGUF model',
          CFBundleTypeRole: 'Viewer',
          LSHandlerRank: 'Default',
          LSItemContentTypes: [GGUF_TYPE],
        },
        // Another app may have declared the type first, under its own name.
        { CFBundleTypeName: 'GGUF model', CFBundleTypeRole: 'Viewer', CFBundleTypeExtensions: ['gguf'] },
      ],
      UTImportedTypeDeclarations: [
        {
          UTTypeIdentifier: GGUF_TYPE,
          UTTypeDescription: 'GGUF model',
          UTTypeConformsTo: ['public.data'],
          UTTypeTagSpecification: { 'public.filename-extension': ['gguf'] },
        },
      ],
    },
    osxSign: {
      identity,
      identityValidation: !isAdHoc,
      continueOnError: false,
      optionsForFile: (file) => ({
        // The hardened runtime loads only libraries of the same team, and an ad hoc signature has none.
        ...(isAdHoc && { hardenedRuntime: false, timestamp: 'none' }),
        ...(basename(file) === 'node' && { entitlements: NODE_ENTITLEMENTS }),
      }),
    },
    ...(!isAdHoc && appleId && appleIdPassword && teamId && { osxNotarize: { appleId, appleIdPassword, teamId } }),
  };
}
