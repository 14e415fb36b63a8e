import { typescriptOptions } from '../../jest.config.js';

export default { ...typescriptOptions, rootDir: '../..', roots: ['<rootDir>/test/install'], testTimeout: 600_000 };
