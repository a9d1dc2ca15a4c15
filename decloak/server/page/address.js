// The view and its filters live in the address, so that they survive a reload and can be sent to a colleague.

export function place() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view, asked: Object.fromEntries(new URLSearchParams(query)) };
}

export function address(view, asked = {}) {
  const query = new URLSearchParams(Object.entries(asked).filter(([, value]) => value)).toString();
  return `#${view}${query && `?${query}`}`;
}

export const filled = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

export function fill(form, asked) {
  for (const field of form.elements) if (field.name) field.value = asked[field.name] ?? "";
}
