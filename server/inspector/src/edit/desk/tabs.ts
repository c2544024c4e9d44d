// Keeps a desk in step with the browser's other tabs, and holds the page open while it has the only copy of an edit.
import type { Desk } from './desk';
import { readStored, storedId } from './draft';

export function watchOtherTabs(desk: Desk): void {
  window.addEventListener('storage', ({ key, newValue }) => {
    const [id, entry] = [storedId(key), readStored(key, newValue)];
    if (entry) {
      desk.adopt(...entry);
    } else if (id !== undefined && newValue === null) {
      desk.forget(id);
    } else if (key === null) {
      [...desk.state.drafts.keys()].forEach((each) => desk.keep(each)); // the storage was cleared
    }
  });
  window.addEventListener('beforeunload', (event) => {
    if (desk.state.unstored.length || [...desk.state.news.values()].includes('parted')) {
      event.preventDefault();
    }
  });
}
