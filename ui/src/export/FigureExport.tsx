import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { useJobQuery } from "../backend/jobs";
import type { Exported, Request, Venue } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Failure, MissingData, Notes } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { Working } from "../components/Working";
import { Drawing } from "../figure/Drawing";
import { PIXELS_PER_POINT } from "../figure/scale";
import { withEnding } from "../text";
import { ExportForm, Setting } from "./ExportForm";
import { useWidthSetting } from "./WidthSetting";

const FORMATS = ["pdf", "svg", "png"] as const;

export function FigureExport({ request, venues }: { request: Request; venues: Venue[] }): ReactElement {
  const [widthSetting, width] = useWidthSetting(venues);
  const [format, setFormat] = useState<(typeof FORMATS)[number]>("pdf");
  const [withData, setWithData] = useState(true);
  const { query, job } = useJobQuery(["preview", request, width], (number) => backend.preview(number, request, width));
  const page = query.isError ? undefined : query.data;
  const figure = page?.figure;

  const write = async (number: number): Promise<Exported | null> => {
    const target = await backend.chooseTarget("Export the figure", `${request.name}.${format}`);
    return target
      ? {
          ...(await backend.exportFigure(number, request, withEnding(target, FORMATS, format), width, withData)),
          notes: [],
        }
      : null;
  };
  const settings = (
    <>
      {widthSetting}
      <Setting name="Format">
        <Segmented
          label="Format"
          value={format}
          choices={FORMATS.map((name) => [name, name.toUpperCase()])}
          onChange={setFormat}
        />
      </Setting>
      <Checkbox checked={withData} onChange={setWithData}>
        Write its data, and the command that remakes it, beside it
      </Checkbox>
      {figure && (
        <p className="muted size">
          {(figure.width / 72).toFixed(2)} × {(figure.height / 72).toFixed(2)} in, with text of 7 pt and more. Include
          it without scaling.
        </p>
      )}
      <Notes notes={figure?.warnings ?? []} />
    </>
  );
  return (
    <ExportForm {...{ settings, write }} disabled={!figure && !query.isPending}>
      {query.isFetching && <Working what="Drawing" job={job} />}
      {query.isError && <Failure error={query.error} />}
      {page?.missing && <MissingData missing={page.missing} />}
      {figure && (
        <div
          className="sheet"
          role="img"
          aria-label={page.sentence ?? undefined}
          style={{ width: figure.width * PIXELS_PER_POINT }}
        >
          <Drawing svg={figure.svg} />
        </div>
      )}
    </ExportForm>
  );
}
