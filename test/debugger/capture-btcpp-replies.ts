// Replaces each reply in btcpp-replies.json with that of BehaviorTree.CPP's publisher:
//   g++ -std=c++17 test/debugger/btcpp_publisher.cpp -lbehaviortree_cpp -o btcpp_publisher
//   node test/debugger/capture-btcpp-replies.ts ./btcpp_publisher && npx prettier --write test/debugger
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import btcppCases from './btcpp-replies.json' with { type: 'json' };
import { connectClient, findFreePortPair } from './groot2-client.ts';

/** The publisher does not report over its request socket that a tick has blocked at a breakpoint. */
const BREAKPOINT_DELAY_MS = 200;

for (const { xml, steps } of btcppCases) {
  using resources = new DisposableStack();
  const port = await findFreePortPair();
  using publisher = spawn(process.argv[2], [`${port}`, xml], { stdio: ['pipe', 'pipe', 'inherit'] });
  const outputLines = createInterface(publisher.stdout)[Symbol.asyncIterator]();
  const sendRequest = connectClient(port, resources);
  await outputLines.next();
  for (const step of steps) {
    if (typeof step === 'object') step.reply = await sendRequest(...step.request);
    else {
      if (step !== 'finish tick') publisher.stdin.write('\n');
      await (step === 'tick to breakpoint' ? sleep(BREAKPOINT_DELAY_MS) : outputLines.next());
    }
  }
}
writeFileSync(new URL('btcpp-replies.json', import.meta.url), JSON.stringify(btcppCases));
