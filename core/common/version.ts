// By the package's own name, because the source and the built files lie at different depths below it.
export const VERSION: string = require('nocturne/package.json').version;
