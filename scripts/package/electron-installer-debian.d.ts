declare module 'electron-installer-debian' {
  export class Installer {
    constructor(options: object);
    options: { packagePaths: string[] };
    stagingDir: string;
    generateDefaults(): Promise<unknown>;
    generateOptions(): unknown;
    createStagingDir(): Promise<void>;
    createContents(): Promise<void>;
    createPackage(): Promise<void>;
    movePackage(): Promise<void>;
  }
}
