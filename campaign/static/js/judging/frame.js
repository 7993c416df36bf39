// The sandboxed frame that holds a web page. It is as tall as the page, so that only the screen around it scrolls.

export async function openFrame(frame) {
  if (frame.contentDocument?.URL !== "about:srcdoc" || frame.contentDocument.readyState !== "complete") {
    await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
  }
  const page = frame.contentDocument;
  const fitFrame = () => (frame.style.height = `${page.body.offsetHeight + 24}px`);
  new ResizeObserver(fitFrame).observe(page.body);
  window.addEventListener("resize", fitFrame);
  return { page, fitFrame };
}
