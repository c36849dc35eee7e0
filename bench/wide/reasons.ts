/** The rows that may be over their limit, by the reason. A name that ends in `*` stands for all that begin like it. */
export const REASONS: Record<string, string[]> = {
  'It sends every row that matches, 200,000 for an admin. They are streamed, a page at a time': [
    'export-audit*',
  ],
};
