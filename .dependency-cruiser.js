const TESTS = '\\.test\\.tsx?$';
const library = (name) => `(^|node_modules/)${name}(/|$)`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('every-import-resolves', {}, { couldNotResolve: true }),
    rule('libraries-are-declared', {}, { dependencyTypes: ['npm-no-pkg', 'npm-unknown'] }),
    rule(
      'only-main-and-preload-import-electron',
      { path: '^(electron|native|renderer)/', pathNot: '^electron/(main|preload)/' },
      { path: '(node_modules/electron/|^electron$)' },
    ),
    rule(
      'only-the-model-process-imports-the-engine',
      { path: '^(electron|native|renderer)/', pathNot: '^native/host/' },
      { path: library('node-llama-cpp') },
    ),
    rule(
      'services-know-no-front-end',
      { path: '^(electron|native)/', pathNot: '^electron/(main|preload|cli)/' },
      { path: '^(electron/(main|preload|cli)|renderer)/' },
    ),
    rule(
      'the-renderer-sees-only-the-contract',
      { path: '^renderer/', pathNot: TESTS },
      { path: '^(electron|native)/', pathNot: '^electron/contract/' },
    ),
    rule(
      'the-contract-stands-alone',
      { path: '^electron/contract/', pathNot: TESTS },
      {
        path: '^(electron|native|renderer)/',
        pathNot: '^(electron/contract|native/protocol)/',
        dependencyTypesNot: ['type-only'],
      },
    ),
    rule('native-knows-no-app', { path: '^native/', pathNot: TESTS }, { path: '^(electron|renderer)/' }),
    rule(
      'pure-code-does-no-io',
      { path: '^(renderer|native/protocol|electron/(contract|planner|recovery))/', pathNot: [TESTS, '/fixtures/'] },
      { dependencyTypes: ['core'] },
    ),
    rule(
      'the-product-imports-no-tooling',
      { path: '^(electron|native|renderer)/', pathNot: [TESTS, '/fixtures/'] },
      { path: '^(e2e|scripts)/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
    },
  },
};
