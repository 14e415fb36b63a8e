// A step of `npm run build`: writes the bundled viewer page to dist/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_PAGE_DIRECTORY, bundlePage } from '../src/viewer/server/page.ts';

mkdirSync(BUILT_PAGE_DIRECTORY, { recursive: true });
for (const [fileName, contents] of await bundlePage()) writeFileSync(join(BUILT_PAGE_DIRECTORY, fileName), contents);
