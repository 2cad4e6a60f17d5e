import { useQuery } from "@tanstack/react-query";
import { Stethoscope } from "lucide-react";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { inWindowWords } from "../wording";

/** The check contacts the container engine, so nothing but a click runs it. */
export function MachineCheck(): ReactElement {
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["examine"],
    queryFn: backend.examine,
    enabled: false,
    gcTime: 0,
  });
  const [isOpen, setOpen] = useState(false);
  const check = (): void => {
    setOpen(true);
    void refetch();
  };
  return (
    <>
      <button title="It contacts the container engine, and nothing else" onClick={check}>
        <Stethoscope /> Check this machine
      </button>
      {isOpen && (
        <Modal title="This machine" onClose={() => setOpen(false)}>
          <div className="body" tabIndex={0}>
            {isFetching && <Working what="Checking" />}
            {!isFetching && error && <Failure error={error} />}
            {!isFetching && !error && (
              <ul className="checkups">
                {data?.map(({ subject, is_fine, detail }, index) => (
                  <li key={index}>
                    <span className={is_fine ? "badge good" : "badge warning"}>{is_fine ? "Fine" : "Missing"}</span>
                    <p>
                      <strong>{subject}:</strong> {inWindowWords(detail)}
                    </p>
                  </li>
                ))}
              </ul>
            )}
          </div>
          <footer>
            <button disabled={isFetching} onClick={check}>
              Check again
            </button>
            <button className="primary" onClick={() => setOpen(false)}>
              Close
            </button>
          </footer>
        </Modal>
      )}
    </>
  );
}
