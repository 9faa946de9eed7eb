// Standing grants and the user's whereabouts: what is in force, and the decisions that change it.
import type {
  GrantView,
  GrantedView,
  MacView,
  Reach,
  RuleView,
  Scope,
  Whereabouts,
} from "../generated/types";
import { type Intent, bare } from "./intent";

/** Where the user is decides only this. */
export const NOTIFYING = "When your phone notifies you";

export const WHEREABOUTS: Record<Whereabouts, string> = {
  auto: "Auto",
  here: "Here",
  away: "Away",
};

/** The Mac may go on listing a grant that has run out. */
export const inForce = ({ grants }: MacView, now: number): GrantView[] =>
  grants.filter(({ expiresAt }) => expiresAt === null || Date.parse(expiresAt) > now);

export const isFullAccess = ({ rule }: GrantView): boolean => rule.kind === "everything";

/** The opt-in default, as against reads that were allowed for one project or conversation. */
export const isDefaultReads = ({ rule, scope }: GrantView): boolean =>
  rule.kind === "reads" && scope === "everywhere";

interface Wording {
  /** What the rule lets an agent do without asking. Its letters follow. */
  may: string;
  /** What it covers, in a line. A tool rule's name follows. */
  covers: string;
  /** What the user might not expect of it. */
  smallPrint?: string;
}

const CONTROLLING = "It still asks for Git’s own files and for agents’ settings.";

const RULES: Record<RuleView["kind"] | Reach, Wording> = {
  command: {
    may: "Run this exact command",
    covers: "this exact command",
    smallPrint: "It stays allowed if the files or scripts that it runs change.",
  },
  leading: { may: "Run commands that start with", covers: "commands that start with" },
  domain: {
    may: "Fetch from exactly this host",
    covers: "fetching from",
    smallPrint: "It covers every address on the host, and no subdomain.",
  },
  folder: { may: "Read files under this folder", covers: "reading files under" },
  tool: { may: "Use this tool, with any input", covers: "any use of" },
  edits: {
    may: "Change any file inside the project",
    covers: "edits inside the project",
    smallPrint: CONTROLLING,
  },
  reads: {
    may: "Read any file inside the project",
    covers: "reads inside the project",
    smallPrint: CONTROLLING,
  },
  everything: { may: "Do anything that it asks to do", covers: "full access" },
};

export const wordingOf = (rule: RuleView): Wording =>
  RULES["reach" in rule ? rule.reach : rule.kind];

export const SCOPES: Record<Scope, string> = {
  once: "Once",
  conversation: "This conversation",
  project: "This project",
  everywhere: "Everywhere",
};

/** A grant that answered in the user's place, in one line. */
export function summaryOf({ rule, scope }: GrantedView): string {
  const name = rule.kind === "tool" ? ` ${rule.name}` : "";
  return `${wordingOf(rule).covers}${name} (${SCOPES[scope].toLowerCase()})`;
}

/** The texts that a rule matches to the letter. */
export function lettersOf(rule: RuleView): string[] {
  if (rule.kind !== "tool" && rule.kind !== "command") return [];
  const conditions = "conditions" in rule ? rule.conditions : null;
  return [rule.kind === "tool" ? rule.name : rule.command, ...(conditions ? [conditions] : [])];
}

const final = (...given: Parameters<typeof bare>): Intent => ({ ...bare(...given), isFinal: true });

export const setWhereabouts = (mode: Whereabouts): Intent =>
  final(`Switch to ${WHEREABOUTS[mode]}`, NOTIFYING, { kind: "whereabouts", mode });

export const allowReads = (): Intent => final("Allow", RULES.reads.may, { kind: "allow_reads" });

export const giveFullAccess = (minutes: number): Intent =>
  final("Give full access", `For ${lengthOf(minutes)}`, { kind: "full_access", minutes });

export function revoke(grant: GrantView): Intent {
  const decision = { kind: "revoke_grant", grant: grant.id } as const;
  if (isFullAccess(grant)) return final("End", "Full access", decision);
  return final("Revoke", lettersOf(grant.rule)[0] ?? wordingOf(grant.rule).may, decision);
}

export function lengthOf(minutes: number): string {
  if (minutes < 60) return `${minutes} min`;
  return minutes === 60 ? "1 hour" : `${minutes / 60} hours`;
}
