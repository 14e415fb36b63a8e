import { hash } from 'node:crypto';
import { loadPage } from './page.ts';
import type { RecordingUpdateStream } from './recording-update-stream.ts';

/** Yields the parts of one HTML document that contains the page and `recording`, and makes no request. */
export async function* generateStandalonePage(recording: RecordingUpdateStream): AsyncGenerator<string> {
  const files = await loadPage();
  const readText = (fileName: string): string => new TextDecoder().decode(files.get(fileName));
  const formatHashSource = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;
  const [script, style] = [readText('main.js'), readText('style.css')];
  const policy = `default-src 'none'; script-src ${formatHashSource(script)}; style-src ${formatHashSource(style)}; img-src data:`;
  yield readText('index.html')
    .replace(
      /<link rel="stylesheet".*?<\/script>/s,
      () => `<meta http-equiv="Content-Security-Policy" content="${policy}" /><style>${style}</style>`,
    )
    .replace(/<\/body>\s*<\/html>\s*$/, '');
  // Without a literal "<", no recorded text can end the element.
  const updates = JSON.stringify([...recording.generateUpdates()]).replaceAll('<', '\\u003c');
  yield `<script type="application/json" id="embedded-updates">${updates}</script>\n`;
  for (const index of recording.source.summaries.keys()) {
    yield `<script type="text/plain" id="segment-${index}">${recording.readSegment(index)?.toBase64()}</script>\n`;
  }
  yield `<script>${script}</script></body></html>\n`;
}
