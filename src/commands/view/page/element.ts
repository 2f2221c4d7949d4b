/// <reference lib="dom" />

export type Child = Node | string | number | false | null | undefined | readonly Child[];

type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">>;

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child instanceof Node) return [child];
  return child === false || child === null || child === undefined ? [] : [String(child)];
}

/** The only way that the page makes elements. A string always becomes a text node. */
export function el<Tag extends keyof Tags>(
  tag: Tag,
  classOrProperties: string | Properties<Tag>,
  ...children: Child[]
): Tags[Tag] {
  const element = document.createElement(tag);
  if (typeof classOrProperties !== "string") Object.assign(element, classOrProperties);
  else if (classOrProperties !== "") element.className = classOrProperties;
  element.append(...nodesOf(children));
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodesOf(children));
}

/** Sets the style sheet's variables to shares of a whole. */
export function sized(element: HTMLElement, shares: Record<string, number>): HTMLElement {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, `${100 * (share || 0)}%`);
  return element;
}

/** One page of the viewer. */
export interface View {
  node: HTMLElement;
  /** By `KeyboardEvent.key`. */
  keys?: Record<string, (event: KeyboardEvent) => void>;
  /** Called when the folder has changed. */
  refresh?(): void;
}
