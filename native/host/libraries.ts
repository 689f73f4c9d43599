/** Asks the system's own loader. Node refuses the library afterwards for not being an addon, which proves it was found. */
export function isInstalled(library: string): boolean {
  try {
    process.dlopen({ exports: {} }, library);
    return true;
  } catch (error) {
    return String(error).includes('did not self-register');
  }
}
