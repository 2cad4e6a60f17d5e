import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ReactElement } from "react";
import { backend } from "./backend";
import type { Catalogue } from "./backend/types";
import { Failure } from "./components/Notices";
import { useShortcuts } from "./hooks";
import { OpeningDialogs } from "./start/OpeningDialogs";
import { StartScreen } from "./start/StartScreen";
import { useOpener } from "./start/useOpener";
import { useTheme } from "./theme";
import { Workbench } from "./workbench/Workbench";

export function App(): ReactElement | null {
  const catalogue = useQuery({ queryKey: ["catalogue"], queryFn: backend.catalogue });
  if (catalogue.isError) return <Failure error={catalogue.error} />;
  return catalogue.data ? <Screens catalogue={catalogue.data} /> : null;
}

function Screens({ catalogue }: { catalogue: Catalogue }): ReactElement {
  const theming = useTheme();
  const opener = useOpener(catalogue.launch);
  const { study } = opener;
  useShortcuts({ "Ctrl+o": opener.chooseStudy, "Ctrl+Shift+o": opener.chooseFolder });
  useEffect(() => {
    const mark = study?.origin === "simulated" ? " (simulated)" : "";
    void backend.setTitle(study ? `${study.title}${mark} – PROBE Workbench` : "PROBE Workbench");
  }, [study]);

  return (
    <>
      {study ? (
        <Workbench key={`${study.path} ${study.digest}`} {...{ study, catalogue, opener, theming }} />
      ) : (
        <StartScreen {...{ catalogue, opener, theming }} />
      )}
      <OpeningDialogs opener={opener} />
    </>
  );
}
