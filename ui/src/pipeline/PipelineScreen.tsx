import { useIsMutating, useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { useState } from "react";
import type { ReactElement } from "react";
import { Environments } from "../audit/Environments";
import { AuditedRuns } from "../audit/LivePasses";
import { Plans } from "../audit/PassPlan";
import { SavedPlan } from "../audit/SavedPlan";
import { backend } from "../backend";
import type { NewRepo, StudyInfo } from "../backend/types";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import type { Opener } from "../start/useOpener";
import { capitalised, grouped, spent } from "../text";
import { LEDGER_POLL_MILLISECONDS } from "./queries";
import { ReadOnlyNotice } from "./ReadOnlyNotice";
import { Repositories } from "./Repositories";
import { ALL_REQUESTS, Requests } from "./Requests";
import { Runs } from "./Runs";
import { StagePanel } from "./StagePanel";
import { StageTabs } from "./StageTabs";
import { PIPELINE_TABS } from "./usePipeline";
import type { Pipeline, PipelineTab } from "./usePipeline";

interface Props {
  study: StudyInfo;
  isReadOnly: boolean;
  pipeline: Pipeline;
  presets: NewRepo[];
  opener: Opener;
  onSettings: () => void;
}

export function PipelineScreen({ study, isReadOnly, pipeline, presets, opener, onSettings }: Props): ReactElement {
  const { data: status, error } = useQuery({
    queryKey: ["status"],
    queryFn: backend.pipelineStatus,
    refetchInterval: LEDGER_POLL_MILLISECONDS,
    gcTime: 0,
  });
  const [query, setQuery] = useState(ALL_REQUESTS);
  const [isEditing, isWriting] = [useIsMutating() > 0, pipeline.running?.isDryRun === false];
  const isTaken = status?.is_being_written === true && !isEditing && !isWriting;
  const canChange = !isReadOnly && !isTaken && !isWriting;

  const ledgers = status?.stages.map(({ ledger }) => ledger) ?? [];
  const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
  const requests = sum(ledgers.flatMap(({ states }) => states.map(({ count }) => count)));
  const cost = spent(sum(ledgers.map(({ cost_usd }) => cost_usd)), sum(ledgers.map(({ unpriced }) => unpriced)));
  const counts: Partial<Record<PipelineTab, number>> = {
    repositories: status?.repos.length,
    runs: status?.runs.length,
    requests,
  };

  return (
    <Tabs.Root
      className="screen pipeline"
      aria-busy={!status && !error}
      value={pipeline.tab ?? "stages"}
      onValueChange={(tab) => pipeline.showTab(tab as PipelineTab)}
    >
      <header>
        {isReadOnly && <ReadOnlyNotice {...{ study, opener }} />}
        {isTaken && (
          <p className="notice" role="status">
            Another process is writing to this study. Its progress shows here, and nothing else can change the study
            until it ends.
          </p>
        )}
        {error && <Failure error={error} />}
        <div className="tab-row">
          <Tabs.List aria-label="Pipeline">
            {PIPELINE_TABS.map((tab) => (
              <Tabs.Trigger key={tab} value={tab}>
                {capitalised(tab)}
                {status && counts[tab] !== undefined && <span className="badge">{grouped(counts[tab])}</span>}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {requests > 0 && <span className="options muted">Spent in all stages: {cost}</span>}
        </div>
      </header>
      {!status && !error && <Working what="Reading the ledger" />}
      {status && (
        <>
          <Tabs.Content value="stages" tabIndex={-1}>
            <StageTabs statuses={status.stages} pipeline={pipeline}>
              {(stage, stageStatus) => {
                const lacks =
                  status.repos.length === 0
                    ? "repositories"
                    : status.runs.length === 0 && stage.name === "match" && "runs";
                return (
                  <>
                    {lacks && !isReadOnly && (
                      <div className="notice">
                        <p>The study has no {lacks} yet.</p>
                        <button onClick={() => pipeline.showTab(lacks)}>Go to {capitalised(lacks)}</button>
                      </div>
                    )}
                    <StagePanel
                      {...{ stage, pipeline, onSettings }}
                      status={stageStatus}
                      choices={{ ...study.choices, configs: [...new Set(status.runs.map(({ config }) => config))] }}
                      access={{ canChange: canChange && !lacks, canEstimate: !lacks }}
                      onRequests={(state) => {
                        setQuery({ stage: stage.name, state, search: "" });
                        pipeline.showTab("requests");
                      }}
                    >
                      {stage.name === "plan" && <Plans repos={status.repos} />}
                      {stage.name === "environment" && <Environments repos={status.repos} />}
                      {stage.name === "audit" && stageStatus.total > 0 && (
                        <AuditedRuns runs={status.runs} isLive={status.is_being_written || isWriting} />
                      )}
                    </StagePanel>
                  </>
                );
              }}
            </StageTabs>
          </Tabs.Content>
          <Tabs.Content value="repositories" tabIndex={-1}>
            <Repositories repos={status.repos} {...{ presets, canChange }} />
          </Tabs.Content>
          <Tabs.Content value="runs" tabIndex={-1}>
            <Runs runs={status.runs} canChange={canChange} onAdd={opener.chooseFindings} />
          </Tabs.Content>
          <Tabs.Content value="requests" tabIndex={-1}>
            <Requests query={query} onQuery={setQuery} />
          </Tabs.Content>
          <Tabs.Content value="saved plan" tabIndex={-1}>
            <SavedPlan {...{ pipeline, canChange }} />
          </Tabs.Content>
        </>
      )}
    </Tabs.Root>
  );
}
