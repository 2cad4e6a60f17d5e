import { Fragment } from "react";
import type { ReactElement } from "react";

/** Names beside their values. One with no value is left out. */
export function Fields({ fields }: { fields: [string, string | null][] }): ReactElement {
  return (
    <dl className="fields">
      {fields
        .filter(([, value]) => value)
        .map(([name, value], index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
