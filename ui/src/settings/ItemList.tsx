import { Tabs } from "radix-ui";
import { useState } from "react";
import type { ReactElement, ReactNode } from "react";

interface Props<Item> {
  label: string;
  items: Item[];
  onChange: (items: Item[]) => void;
  /** The control that adds an item. */
  adder: (add: (item: Item) => void) => ReactNode;
  whenEmpty: string;
  children: (item: Item, change: (changes: Partial<Item>) => void, remove: () => void) => ReactNode;
}

/** Named items, beside the form of the chosen one. */
export function ItemList<Item extends { key: string; name: string }>(props: Props<Item>): ReactElement {
  const { label, items, onChange, adder, whenEmpty, children } = props;
  const [chosen, setChosen] = useState<string>();
  const item = items.find(({ key }) => key === chosen) ?? items[0];
  const add = (added: Item): void => {
    onChange([...items, added]);
    setChosen(added.key);
  };
  return (
    <Tabs.Root className="items" orientation="vertical" value={item?.key ?? ""} onValueChange={setChosen}>
      <div>
        <Tabs.List aria-label={label}>
          {items.map(({ key, name }) => (
            <Tabs.Trigger key={key} value={key}>
              {name || "(no name)"}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {adder(add)}
      </div>
      {item ? (
        <Tabs.Content key={item.key} value={item.key} className="form" tabIndex={-1}>
          {children(
            item,
            (changes) => onChange(items.map((other) => (other === item ? { ...item, ...changes } : other))),
            () => onChange(items.filter((other) => other !== item)),
          )}
        </Tabs.Content>
      ) : (
        <p className="muted">{whenEmpty}</p>
      )}
    </Tabs.Root>
  );
}
