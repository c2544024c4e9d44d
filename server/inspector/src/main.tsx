import '@xyflow/react/dist/style.css';
import './shared/theme.css';
import './shared/outline.css';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import { Desk } from './edit/desk/desk';
import { watchOtherTabs } from './edit/desk/tabs';
import { Rpc } from './rpc/client';
import { showCutTextInTooltips } from './shared/tooltips';

const address = new URL('rpc', location.href);
address.protocol = address.protocol.replace('http', 'ws');
const root = document.getElementById('root');
if (root) {
  const rpc = new Rpc(address.href);
  const desk = new Desk(rpc);
  watchOtherTabs(desk);
  showCutTextInTooltips();
  createRoot(root).render(<App rpc={rpc} desk={desk} />);
}
