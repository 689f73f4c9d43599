/** A request to paste into PowerShell, or into any other shell. The model's name is quoted, since a file chose it. */
export function exampleRequest(
  { url, key, model }: { url: string; key: string; model: string },
  isWindows: boolean,
): string {
  const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] })
    // JSON escapes keep quotation marks of every kind, and other alphabets, out of the shell's hands.
    .replaceAll(/[^ -&(-~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  if (isWindows) {
    const headers = `@{ Authorization = 'Bearer ${key}' }`;
    return `(Invoke-RestMethod ${url}/chat/completions -Method Post -Headers ${headers} -ContentType application/json -Body '${body}').choices.message`;
  }
  return [
    `curl ${url}/chat/completions`,
    `-H 'Authorization: Bearer ${key}'`,
    `-H 'Content-Type: application/json'`,
    `-d '${body}'`,
  ].join(' \\\n  ');
}
