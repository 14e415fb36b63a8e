// A jest transformer. Type stripping preserves line and column numbers, so it needs no source map.
import { stripTypeScriptTypes } from 'node:module';

export default { process: (source) => ({ code: stripTypeScriptTypes(source) }) };
