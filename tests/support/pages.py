"""What the browser tests of several views share."""

HTML = '<img src=x onerror="window.ran=1"><script>window.ran=1</script></div><b>&amp;'
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}

# The visible texts whose contrast with their background is below WCAG's 4.5.
FAINT_TEXTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const grounds = (node) =>
    node ? [...grounds(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  return [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && [...node.childNodes].some((child) => child.data?.trim()))
    .filter((node) => {
      const [ink, ground] = [luminance([getComputedStyle(node).color]), luminance(grounds(node))];
      return Math.max(ink, ground) / Math.min(ink, ground) < 4.5;
    })
    .map((node) => node.outerHTML.slice(0, 100));
}"""
