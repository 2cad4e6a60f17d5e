import { Tabs } from "radix-ui";
import { useEffect, useEffectEvent, useRef } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import { useJobQuery } from "../backend/jobs";
import type { Hit, Request, StudyInfo, Theme, Tip, ViewInfo } from "../backend/types";
import { Fields } from "../components/Fields";
import { Failure, MissingData, Notes } from "../components/Notices";
import { Working } from "../components/Working";
import { InteractiveFigure } from "../figure/InteractiveFigure";
import { inchesFor } from "../figure/scale";
import { useWidth } from "../hooks";
import { capitalised } from "../text";
import { OptionControls } from "./OptionControls";
import { survivingTip } from "./surviving";
import { TablePane, tableOf } from "./TablePane";

export const TABS = ["figure", "table", "method"] as const;
export type Tab = (typeof TABS)[number];

interface Props {
  study: StudyInfo;
  view: ViewInfo;
  request: Request;
  theme: Theme;
  tab: Tab;
  table: string | undefined;
  selected: Tip | undefined;
  /** The steps to offer where the view lacks its data. */
  remedies: ReactNode;
  onTab: (tab: Tab) => void;
  onTable: (table: string) => void;
  onOptions: (options: Request["options"]) => void;
  onSelect: (tip: Tip) => void;
  /** Gets the selected mark as it is after the study has changed, or nothing if it is gone. */
  onReselect: (tip: Tip | undefined) => void;
}

export function ViewScreen(props: Props): ReactElement {
  const { study, view, request, theme, tab, remedies } = props;
  const root = useRef<HTMLDivElement>(null);
  const width = useWidth(root);
  const inches = inchesFor(width);
  const { query, job } = useJobQuery(
    ["page", study.digest, request, inches, theme],
    (number) => backend.page(number, request, inches, theme),
    width > 0,
  );
  const page = query.isError ? undefined : query.data;
  const drawn = useRef(study.digest);
  const reselect = useEffectEvent((hits: Hit[]) => {
    const tips = hits.map(({ tip }) => tip);
    if (drawn.current !== study.digest && props.selected) props.onReselect(survivingTip(props.selected, tips));
    drawn.current = study.digest;
  });
  const fresh = query.isPlaceholderData ? undefined : page;
  useEffect(() => {
    if (fresh) reselect(fresh.figure?.hits ?? []);
  }, [fresh, study.digest]);
  // A control that could change nothing on this tab, or in this study, is left out.
  const specs = view.options.filter(({ kind, changes_tables }) =>
    kind.type === "choice"
      ? tab === "figure"
      : study.origin !== "published" && (tab === "figure" || (tab === "table" && changes_tables)),
  );
  const configs = request.filter.configs.length > 0 ? request.filter.configs : study.choices.configs;

  return (
    <Tabs.Root
      ref={root}
      className="screen view"
      aria-busy={query.isFetching || query.isPending}
      value={tab}
      onValueChange={(name) => props.onTab(name as Tab)}
    >
      <header>
        <h1>{view.title}</h1>
        <p className="sentence">{page?.sentence}</p>
        <div className="tab-row">
          <Tabs.List aria-label="Show as">
            {TABS.map((name) => (
              <Tabs.Trigger key={name} value={name}>
                {capitalised(name)}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <OptionControls {...{ specs, configs }} options={request.options} onChange={props.onOptions} />
        </div>
      </header>
      <Tabs.Content value="figure" className="pane" tabIndex={-1}>
        {query.isFetching && <Working what="Computing" job={job} />}
        {query.isError && !query.isFetching && <Failure error={query.error} onRetry={() => void query.refetch()} />}
        {page?.missing && <MissingData missing={page.missing}>{remedies}</MissingData>}
        {page?.figure && (
          <InteractiveFigure
            figure={page.figure}
            description={page.sentence ?? view.title}
            selected={props.selected}
            onSelect={props.onSelect}
          />
        )}
        {page && <Notes notes={page.notes} />}
        {page && view.name === "overview" && (
          <Fields
            fields={[
              ["About", study.description],
              ["Credit", study.credit],
            ]}
          />
        )}
      </Tabs.Content>
      <Tabs.Content value="table" className="pane">
        <TablePane
          {...{ view, remedies }}
          request={{ ...request, name: tableOf(view, props.table) }}
          onTable={props.onTable}
        />
      </Tabs.Content>
      <Tabs.Content value="method" className="pane method">
        {view.in_paper && <p className="muted">In the papers: {view.in_paper}.</p>}
        <ul>
          {view.method.map((paragraph) => (
            <li key={paragraph}>
              {paragraph.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
            </li>
          ))}
        </ul>
      </Tabs.Content>
    </Tabs.Root>
  );
}
