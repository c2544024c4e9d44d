// Gives any text that is cut short its whole self as a tooltip, while the pointer is on it.

function onPointerOver({ target }: PointerEvent): void {
  const cut = target instanceof Element ? target.closest<HTMLElement>('.clip, input') : null;
  if (!cut || cut.scrollWidth <= cut.clientWidth || cut.matches('[type=password]')) {
    return;
  }
  const text = cut instanceof HTMLInputElement ? cut.value : cut.innerText;
  const own = cut.getAttribute('title');
  const help = cut.closest('[title]')?.getAttribute('title');
  const title = help?.includes(text) ? help : [text, help].filter(Boolean).join('\n');
  cut.title = title;
  const restore = (): void => {
    if (cut.title !== title) {
      return; // React has set another meanwhile
    }
    if (own === null) {
      cut.removeAttribute('title');
    } else {
      cut.title = own;
    }
  };
  cut.addEventListener('pointerleave', restore, { once: true });
}

export function showCutTextInTooltips(): void {
  document.addEventListener('pointerover', onPointerOver);
}
