#!/usr/bin/env node
// Starts the hookgen in this platform's package. The hooks never come through here: hookgen
// copies them out of npm's cache, and the settings name the copies.
'use strict';
const { spawn } = require('node:child_process');
const { signals } = require('node:os').constants;

const platform = `${require('./package.json').name}-${process.platform}-${process.arch}`;
let program;
try {
  program = require.resolve(`${platform}/bin/hookgen${process.platform === 'win32' ? '.exe' : ''}`);
} catch {
  console.error(`hookgen: the package ${platform} is missing. Either there is no build for this ` +
    'platform, or npm was told to omit optional dependencies.');
  process.exit(64);
}

const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });
process.on('SIGINT', () => {}); // the terminal sends it to the child too
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('error', (error) => {
  console.error(`hookgen: ${error.message}`);
  process.exit(70);
});
child.on('exit', (code, signal) => process.exit(code ?? 128 + signals[signal]));
