#!/usr/bin/env node
import { enableCompileCache } from 'node:module';

enableCompileCache();
// A static import would be compiled before the cache is enabled.
await import('../dist/command/main.js');
