import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'coverage', 'build', 'install', 'log'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { 'no-eval': 'error', 'no-new-func': 'error', eqeqeq: 'error' } },
  {
    files: ['src/**/*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'ExportDefaultDeclaration', message: 'Use named exports.' },
        { selector: 'Program > VariableDeclaration[kind="let"]', message: 'Module state must not be mutable.' },
      ],
    },
  },
  { files: ['**/*.js', '**/*.mjs', 'bin/*'], languageOptions: { globals: globals.node } },
);
