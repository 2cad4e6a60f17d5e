import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { ReactElement } from "react";
import { backend } from "./backend";
import type { Catalogue } from "./backend/types";
import { Failure } from "./components/Notices";
import { useShortcuts } from "./hooks";
import { SettingsDialog } from "./settings/SettingsDialog";
import { NewStudyDialog } from "./start/NewStudyDialog";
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
  const { visit } = opener;
  const [isInSettings, setIsInSettings] = useState(false);
  const onSettings = (): void => setIsInSettings(true);
  useShortcuts({
    "Ctrl+n": opener.startNew,
    "Ctrl+o": opener.chooseStudy,
    "Ctrl+Shift+o": opener.chooseFolder,
    "Ctrl+,": onSettings,
  });
  useEffect(() => {
    if (!visit) void backend.setTitle("PROBE Workbench");
  }, [visit]);

  return (
    <>
      {visit ? (
        <Workbench key={visit.id} {...{ visit, catalogue, opener, theming, onSettings }} />
      ) : (
        <StartScreen {...{ catalogue, opener, theming, onSettings }} />
      )}
      <OpeningDialogs opener={opener} />
      {opener.isCreating && <NewStudyDialog presets={catalogue.repo_presets} opener={opener} />}
      {isInSettings && <SettingsDialog presets={catalogue.provider_presets} onClose={() => setIsInSettings(false)} />}
    </>
  );
}
