const CODE = /(?<fence>```|~~~)[^]*?(?:\k<fence>|$)|`[^`\n]*`/;
const DOUBLE = /\\\$|\$\$[^]{1,4000}?\$\$/;
const BRACKETS = /\\\[(?<block>[^]{1,4000}?)\\\]|\\\((?<round>.{1,1000}?)\\\)/;
// Pandoc's rule keeps "$5 or $10" out: no space just inside either sign, and no letter or digit after the second.
const SINGLE = /\$(?![\d.,]+ [a-z]{2})(?<single>[^\s$`](?:[^$\n`]{0,300}[^\s$\\`])?)\$(?!\w)/;
const NOTATIONS = new RegExp([CODE, DOUBLE, BRACKETS, SINGLE].map(({ source }) => source).join('|'), 'g');

/** Models write mathematics in four notations. This rewrites them all, outside code, as the one with `$$`. */
export function withDoubleDollars(markdown: string): string {
  return markdown.replaceAll(NOTATIONS, (match, ...rest) => {
    const { block, round, single } = rest.at(-1) as Record<string, string | undefined>;
    const formula = block ?? round ?? single;
    return formula === undefined ? match : `$$${formula}$$`;
  });
}
