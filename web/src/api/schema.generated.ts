// Generated from /api/v1/openapi.json by `npm run generate`.

export interface paths {
    "/api/v1/blame": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Says which commit last changed each line of a file. */
        get: operations["blame"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Gives a commit's message, and the lines that it added and removed. */
        get: operations["commit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/definitions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds where a name is defined, in every repository. */
        get: operations["definitions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/examples": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Gives queries of each kind that find something in this index. */
        get: operations["examples"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/file": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Gives a file's text, or some of its lines. */
        get: operations["file"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/grep": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds every matching line. The reply has one JSON object a line: each file in order, and then `done`. */
        get: operations["grep"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/implementations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds the subtypes of a type or the overrides of a method, in every repository. */
        get: operations["implementations"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/left-out": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists a repository's files that are not searched, with the reasons. */
        get: operations["left_out"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists the commits that changed a file, newest first and across renames. */
        get: operations["log"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/paths": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds files by a few letters of their paths. */
        get: operations["paths"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/raw": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Gives a file's bytes, as plain text whatever they are. */
        get: operations["raw"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/references": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds where a name stands as a whole word, in every repository, and puts the uses of its definition first. */
        get: operations["references"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/revisions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists a repository's indexed branches and tags. */
        get: operations["revisions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Finds code, best first, forgiving typos. */
        get: operations["search"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists the sources, with their sizes, freshness and errors, and what is being indexed. */
        get: operations["sources"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/suggest": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Completes the last word of a query: a name, a filter or a filter's value. */
        get: operations["suggest"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/symbols": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists what a file defines. */
        get: operations["symbols"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tree": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Lists a folder. */
        get: operations["tree"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/webhook": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Syncs a repository now. The code host must have signed the event with the webhook secret, or sent that. */
        post: operations["webhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description An error, with its HTTP status. */
        ApiError: {
            error: {
                /** @description For programs; it does not change. */
                code: string;
                /** @description For people. */
                message: string;
                /** @description Tells some errors of one code apart: `no_repository`, `no_revision`, `no_path`, `bad_regex` and others. */
                reason?: string | null;
            };
        };
        /** @description Which commit last changed each line of a file. */
        Blame: components["schemas"]["Coverage"] & {
            /** @description The commits that `ranges` name, newest first. */
            commits: components["schemas"]["Commit"][];
            path: string;
            /** @description In order. Together they cover every line. */
            ranges: components["schemas"]["BlameRange"][];
            repo: string;
        };
        /** @description Neighbouring lines that one commit wrote. */
        BlameRange: {
            /** @description The commit's `id`; null for lines of a working folder that are not committed yet. */
            commit?: string | null;
            /**
             * Format: int32
             * @description The last line.
             */
            end_line: number;
            /** Format: int32 */
            start_line: number;
        };
        /**
         * @description What happened to a file as a whole.
         * @enum {string}
         */
        ChangeStatus: "added" | "modified" | "renamed" | "deleted";
        /** @description A line that a commit added or removed. A long line is cut around its match and marked with `…`. */
        ChangedLine: {
            /** @description False for a removed line. */
            is_added: boolean;
            /**
             * Format: int32
             * @description In the new file if it was added, and in the old one if it was removed.
             */
            line: number;
            matches: components["schemas"]["Mark"][];
            /** @description Without a sign, and without its ending. */
            text: string;
        };
        /** @description A commit's author, dates and subject. */
        Commit: {
            author: string;
            /** @description When it was first written, which a rebase keeps. */
            author_date: string;
            /** @description When it was committed, in RFC 3339 with the committer's time zone. Filters and order use this date. */
            date: string;
            email: string;
            /** @description The full hash. */
            id: string;
            /** @description The first line of its message. */
            subject: string;
            /** @description The commit on the code host. */
            url?: string | null;
        };
        /** @description One commit with its diff. A merge has no changes of its own. */
        CommitDiff: components["schemas"]["Commit"] & components["schemas"]["Coverage"] & {
            /** @description Up to 1,000 files, with up to 5,000 lines in all. */
            changes: components["schemas"]["FileChange"][];
            /** @description The whole message, up to 64 KiB. */
            message: string;
            /** @description How many more files it changed. */
            more_changes: number;
            repo: string;
        };
        /** @description A commit that `type:commit` or `type:diff` found. */
        CommitHit: components["schemas"]["Commit"] & {
            /** @description For `type:diff`, the first matching files, each with its first matching lines. */
            changes: components["schemas"]["FileChange"][];
            /** @description Whether more files match. */
            has_more_changes: boolean;
            match: components["schemas"]["MatchClass"];
            /** @description The whole message, up to 64 KiB. */
            message: string;
            /** @description The first matching lines of the message. The subject is line 1. */
            message_lines: components["schemas"]["Line"][];
            repo: string;
        };
        /** @description Another file with the same match as a hit. */
        Copy: {
            /** @description Whether all of it is the same as the hit, and not only the lines around the match. */
            identical?: boolean;
            /**
             * Format: int32
             * @description The line of its best match.
             */
            line?: number;
            path: string;
            repo: string;
        };
        /** @description A name that was searched for in place of the typed one. */
        Correction: {
            /** Format: int32 */
            edits: number;
            found: string;
            typed: string;
        };
        /** @description Whether the whole index answered, and if not why. A whole answer can have warnings too, of sources that fail to sync. */
        Coverage: {
            complete: boolean;
            warnings: string[];
        };
        /** @description One definition, and the file that it is in. */
        Definition: components["schemas"]["Location"] & components["schemas"]["OutlineSymbol"] & {
            /** @description Whether the syntax led to it, rather than its name alone. */
            is_resolved: boolean;
            matches: components["schemas"]["Mark"][];
            /** @description The line of the name. */
            text: string;
        };
        /** @description The definitions of a name, or the implementations of a type or method, best first. */
        Definitions: components["schemas"]["Coverage"] & {
            definitions: components["schemas"]["Definition"][];
            /** @description If nothing is found: the filters that select no file at all. */
            empty_filters?: components["schemas"]["EmptyFilter"][];
            has_more: boolean;
            /** @description What was looked up: `typed` without its qualifiers, or the nearest name that is defined. */
            name: string;
            /** @description The name as it was typed, without any filters. */
            typed: string;
        };
        /** @description A filter that selects no file, whatever is searched for. */
        EmptyFilter: {
            /** @description As in a query. Several that select nothing only together have spaces between them. */
            filter: string;
            message: string;
            /** @description A filter to put in its place, if one is near. */
            suggestion?: string | null;
        };
        /** @description A file or folder within a folder. */
        Entry: {
            kind: components["schemas"]["EntryKind"];
            language?: string | null;
            /** @description Why the index does not hold the text. */
            left_out?: string | null;
            name: string;
            path: string;
            /** Format: int32 */
            size?: number | null;
        };
        /**
         * @description Whether an entry is a folder or a file.
         * @enum {string}
         */
        EntryKind: "folder" | "file";
        /** @description A query, and what it shows. */
        Example: {
            description: string;
            query: string;
        };
        /** @description Queries that find something in the caller's own code. */
        Examples: {
            examples: components["schemas"]["Example"][];
        };
        /** @description How many of the counted files have one value. */
        FacetCount: {
            files: number;
            value: string;
        };
        /** @description How the counted files divide, most first. */
        Facets: {
            /** @description `test`, `vendored` and `generated`. */
            is: components["schemas"]["FacetCount"][];
            language: components["schemas"]["FacetCount"][];
            repo: components["schemas"]["FacetCount"][];
        };
        /** @description Some or all lines of a file. */
        File: {
            /** @description Whether `text` has any such replacement. `raw` has the true bytes. */
            has_invalid_utf8?: boolean;
            /** @description Those of `test`, `vendored` and `generated` that apply. */
            is: string[];
            /** @description Whether `text` ends before the last line that was asked for. */
            is_truncated: boolean;
            language: string;
            /** @description Why the index does not hold the text. */
            left_out?: string | null;
            /**
             * Format: int32
             * @description Of the whole text.
             */
            line_count: number;
            path: string;
            repo: string;
            revision?: string | null;
            /**
             * Format: int32
             * @description Of the whole text, in bytes.
             */
            size: number;
            /**
             * Format: int32
             * @description The number of the first line of `text`.
             */
            start_line: number;
            /** @description With its line endings. Bytes that are not UTF-8 are replaced. */
            text: string;
            /** @description The file on its code host. */
            url?: string | null;
        };
        /** @description What a commit did to one file. */
        FileChange: {
            /**
             * Format: int32
             * @description How many lines were added, matching or not.
             */
            added: number;
            /** @description Why the lines are not in the index, such as `binary`. */
            left_out?: string | null;
            lines: components["schemas"]["ChangedLine"][];
            /** @description How many more lines there are than `lines` shows. */
            more_lines: number;
            /** @description Where a renamed file was. */
            old_path?: string | null;
            path: string;
            /**
             * Format: int32
             * @description How many lines were removed, matching or not.
             */
            removed: number;
            status: components["schemas"]["ChangeStatus"];
        };
        /** @description One page of the commits that changed a file, newest first and across renames. */
        FileLog: components["schemas"]["Coverage"] & {
            commits: components["schemas"]["LogEntry"][];
            has_more: boolean;
            path: string;
            repo: string;
            /** @description On all pages. */
            total_commits: number;
        };
        /** @description A path with the typed letters marked. */
        FoundPath: {
            matches: components["schemas"]["Mark"][];
            path: string;
            repo: string;
        };
        /** @description Whole lines, each ending in a line feed. A long line is cut around its match and marked with `…`. */
        Fragment: {
            /** @description The function or type that the fragment lies in. */
            enclosing?: string | null;
            matches: components["schemas"]["Match"][];
            /** Format: int32 */
            start_line: number;
            text: string;
        };
        /** @description One line of a streamed answer. `done` is the last. */
        GrepEvent: (components["schemas"]["GrepFile"] & {
            /** @enum {string} */
            type: "file";
        }) | (components["schemas"]["GrepSummary"] & {
            /** @enum {string} */
            type: "done";
        });
        /** @description A file's matching lines. */
        GrepFile: {
            /** @description The file is hidden, and its source holds it only because git tracks it. */
            is_hidden?: boolean;
            /** @description Whether each of `lines` is the file's own bytes, less a line feed. */
            is_verbatim: boolean;
            language: string;
            /** @description Those without matches are context. */
            lines: components["schemas"]["Line"][];
            path: string;
            repo: string;
            revisions: string[];
            /** Format: int32 */
            size: number;
        };
        /** @description The totals of a grep. */
        GrepSummary: components["schemas"]["Coverage"] & {
            /** @description If nothing matches: the filters that select no file at all. */
            empty_filters?: components["schemas"]["EmptyFilter"][];
            files: number;
            /** @description Matching lines. */
            lines: number;
        };
        /** @description The number of lines in a group. */
        GroupCount: {
            group: components["schemas"]["ReferenceGroup"];
            lines: number;
        };
        /** @description A matching file. */
        Hit: {
            copies: components["schemas"]["Copy"][];
            /** @description Whether the file defines what was asked for, which its first fragment then shows. */
            definition: boolean;
            /** @description What the score is made of, when asked for. */
            explanation?: components["schemas"]["ScorePart"][];
            fragments: components["schemas"]["Fragment"][];
            language: string;
            /**
             * Format: int32
             * @description The line of the best match.
             */
            line: number;
            match: components["schemas"]["MatchClass"];
            path: string;
            repo: string;
            /** @description The searched branches and tags that hold this content; none for a folder. */
            revisions: string[];
            /** Format: float */
            score: number;
            /** @description That line on the code host. */
            url?: string | null;
        };
        /** @description What a server is indexing now. */
        Indexing: {
            /** Format: int64 */
            done_bytes: number;
            /** @description Some sources have never been indexed, so answers are partial. */
            is_first: boolean;
            task: string;
            /**
             * Format: int64
             * @description 0 if it is not known.
             */
            total_bytes: number;
        };
        /** @description One page of a repository's files whose text is not in the index. */
        LeftOut: {
            files: components["schemas"]["LeftOutFile"][];
            repo: string;
            total: number;
        };
        /** @description A file whose text is not in the index. */
        LeftOutFile: {
            /** @description It is a folder, and all that it holds is left out. */
            is_folder?: boolean;
            path: string;
            reason: string;
        };
        /** @description A line with its matches marked. */
        Line: {
            /** Format: int32 */
            line: number;
            matches: components["schemas"]["Mark"][];
            /** @description Without its ending. */
            text: string;
        };
        /** @description The file that a definition or reference is in. */
        Location: {
            language: string;
            path: string;
            repo: string;
            /** @description Only if it is not the default one. */
            revision?: string | null;
        };
        /** @description One commit of a file's log. */
        LogEntry: components["schemas"]["Commit"] & {
            /** @description What it did to the file, without the lines. */
            change: components["schemas"]["FileChange"];
        };
        /** @description Byte offsets into the text as returned. */
        Mark: {
            end: number;
            start: number;
        };
        /** @description `start` and `end` are byte offsets into the line as returned. */
        Match: {
            end: number;
            /** Format: int32 */
            line: number;
            start: number;
        };
        /**
         * @description How a hit matches the query.
         * @enum {string}
         */
        MatchClass: "exact" | "case" | "style" | "partial" | "typo" | "words" | "message" | "path" | "regex";
        /** @description The symbols of a file. */
        Outline: {
            /** @description In the order of the file. */
            symbols: components["schemas"]["OutlineSymbol"][];
        };
        /** @description A definition or declaration in a file. */
        OutlineSymbol: {
            /** Format: int32 */
            end_line: number;
            is_declaration: boolean;
            kind: string;
            /**
             * Format: int32
             * @description The line of the name.
             */
            line: number;
            name: string;
            /** @description The type, receiver or namespace that it belongs to. */
            scope?: string | null;
            /**
             * Format: int32
             * @description Where it starts, with its comment and attributes, if that is known to be above `line`.
             */
            start_line?: number | null;
        };
        /** @description The files that fit a few letters of a path, best first. */
        Paths: components["schemas"]["Coverage"] & {
            files: components["schemas"]["FoundPath"][];
            /**
             * Format: int32
             * @description The line that the query names, as `main.go:12` does.
             */
            line?: number | null;
        };
        /** @description A line that holds a name. */
        Reference: components["schemas"]["Line"] & {
            /** @description Where the line's surest occurrence begins in the file's line, in bytes from 1. `group` and `role` are its. */
            column: number;
            group: components["schemas"]["ReferenceGroup"];
            is_definition: boolean;
            role: components["schemas"]["ReferenceRole"];
            /** @description The function that the line stands in, as in `Cache.addPod`. */
            within?: string | null;
        };
        /** @description A file that uses a name. */
        ReferenceFile: components["schemas"]["Location"] & {
            /** @description False for code that was searched for whole words only: it does not parse, or its language has no parser. */
            is_parsed: boolean;
            /** @description How many lines hold the name, which may be more than are returned. */
            line_count: number;
            /** @description In the file's order. If there are too many, the surest. */
            lines: components["schemas"]["Reference"][];
        };
        /**
         * @description How a line relates to the definitions that were asked about, surest first.
         * @enum {string}
         */
        ReferenceGroup: "resolved" | "uncertain" | "definition" | "text" | "other";
        /**
         * @description What a name does where it stands.
         * @enum {string}
         */
        ReferenceRole: "call" | "read" | "write" | "import" | "type" | "definition" | "comment" | "string" | "prose";
        /** @description One page of the files that use a name. */
        References: components["schemas"]["Coverage"] & {
            /** @description Whether those were all files. If not, the counts are lower bounds. */
            counts_are_exact: boolean;
            /** @description The definitions whose uses come first, up to 20. */
            definitions: components["schemas"]["Definition"][];
            /** @description If nothing is found: the filters that select no file at all. */
            empty_filters?: components["schemas"]["EmptyFilter"][];
            /** @description Each file once, in order of its surest line. */
            files: components["schemas"]["ReferenceFile"][];
            /** @description How many lines each group has, in the files that were read for this page. */
            groups: components["schemas"]["GroupCount"][];
            has_more: boolean;
            /** @description What was looked up: `typed` without its qualifiers, or if that is nowhere the nearest name. */
            name: string;
            total_files: number;
            /** @description The name as it was typed, without any filters. */
            typed: string;
        };
        /** @description One page of a ranked search. */
        Results: {
            /** @description For those queries, the page's commits: whole matches before looser ones, and then the newest first. */
            commits?: components["schemas"]["CommitHit"][] | null;
            /** @description False when part of the index did not answer; `warnings` says why. */
            complete: boolean;
            corrections: components["schemas"]["Correction"][];
            /** @description For an empty result: the filters that select no file at all. Their messages are among the notes too. */
            empty_filters?: components["schemas"]["EmptyFilter"][];
            facets: components["schemas"]["Facets"];
            /** @description Whether a next page would have hits. */
            has_more: boolean;
            hits: components["schemas"]["Hit"][];
            /** @description How the query was read, in words. */
            interpreted: string;
            /** @description The words of the query that no file has, when it was read as separate words. */
            missing_words?: string[];
            /** @description For an empty result: what was tried, and which filter emptied it. */
            notes: string[];
            query: string;
            /** @description For `type:commit` and `type:diff`, which find no files: how many commits match. */
            total_commits?: number | null;
            /** @description Matching files, copies included; a lower bound unless `total_is_exact`. */
            total_files: number;
            total_is_exact: boolean;
            warnings: string[];
        };
        /** @description A branch or tag. */
        Revision: {
            commit: string;
            name: string;
        };
        /** @description The indexed branches and tags of a repository. */
        Revisions: {
            repo: string;
            /** @description The default one first. A folder has none. */
            revisions: components["schemas"]["Revision"][];
        };
        /** @description One term of a hit's score. */
        ScorePart: {
            /**
             * Format: float
             * @description The value times the feature's weight.
             */
            points: number;
            /** @description The name of a ranking feature. */
            reason: string;
            /** Format: float */
            value?: number;
        };
        /** @description A source, its size and how fresh it is. */
        Source: {
            /** Format: int64 */
            bytes: number;
            commit?: string | null;
            default_revision?: string | null;
            /** Format: int64 */
            files: number;
            /** @description `folder`, `git`, or `host`, whose repositories are sources of their own. */
            kind: string;
            /** @description Why the last sync failed, if it did. */
            last_error?: string | null;
            /** @description When a sync last went well, as in RFC 3339. */
            last_success?: string | null;
            /** Format: int64 */
            left_out: number;
            location: string;
            name: string;
            revision_count: number;
        };
        /** @description The sources that the caller may see. */
        Sources: components["schemas"]["Coverage"] & {
            /** @description By name. */
            sources: components["schemas"]["Source"][];
        };
        /** @description A server's sources, and the state of its index. */
        Status: components["schemas"]["Sources"] & {
            /**
             * Format: int64
             * @description Grows whenever the index changes.
             */
            generation: number;
            /**
             * Format: int64
             * @description 0 for a user who may not see every source.
             */
            index_bytes: number;
            indexing?: components["schemas"]["Indexing"] | null;
            /** @description The one source is a working folder, which has no syncs: each answer has its latest changes. */
            is_working_folder?: boolean;
            version: string;
        };
        /** @description One completion. */
        Suggestion: {
            /** @description What a name is defined as, or what a filter does. */
            detail?: string | null;
            /** @description It takes what was typed for a mistake. */
            is_correction: boolean;
            kind: components["schemas"]["SuggestionKind"];
            text: string;
        };
        /**
         * @description What a suggestion completes.
         * @enum {string}
         */
        SuggestionKind: "identifier" | "filter" | "repo" | "language" | "revision" | "value";
        /** @description Completions of a query's last word. */
        Suggestions: {
            /** @description A suggestion replaces the query from here on. It counts UTF-16 units, as browsers and editors do. */
            start: number;
            suggestions: components["schemas"]["Suggestion"][];
        };
        /** @description What a folder holds. */
        Tree: {
            /** @description Folders first, and then by name. */
            entries: components["schemas"]["Entry"][];
            path: string;
            repo: string;
            revision?: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    blame: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description From the source's root. */
                path: string;
                /** @description A branch or tag; by default the repository's own default, or a working folder's file as it is on disk. */
                rev?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Blame"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    commit: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description The commit's hash, or a beginning of it that no other commit has. */
                id: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CommitDiff"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    definitions: {
        parameters: {
            query: {
                /** @description A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`. */
                name: string;
                /** @description The repository that is being read: what is near there comes first. */
                repo?: string;
                /** @description The file that is being read. */
                path?: string;
                /** @description The branch or tag that is being read. */
                rev?: string;
                /** @description The line of `path` on which the name stands, from 1. The name is then taken as it is meant there. */
                line?: number;
                /** @description Where on that line, in bytes from 1. */
                column?: number;
                /** @description How many definitions to return. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Definitions"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    examples: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Examples"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    file: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description From the source's root. */
                path: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
                /** @description The first line, counted from 1. */
                start?: number;
                /** @description The last line. */
                end?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["File"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    grep: {
        parameters: {
            query: {
                /** @description A regex in ripgrep's syntax. */
                q: string;
                /** @description False makes `q` plain text. */
                regex?: boolean;
                /** @description Whether letter case counts. */
                case?: "sensitive" | "insensitive" | "smart";
                /** @description Whole words only. */
                word?: boolean;
                /** @description A match may span lines, as with ripgrep's `--multiline`. */
                multiline?: boolean;
                /** @description Whether a carriage return before a line feed is part of the line's ending. */
                crlf?: boolean;
                /** @description As `repo:` in a ranked query. */
                repo?: string;
                /** @description As `path:` in a ranked query. */
                path?: string;
                /** @description As `lang:` in a ranked query. */
                lang?: string;
                /** @description As `rev:` in a ranked query. */
                rev?: string;
                /** @description Lines before and after each match. */
                context?: number;
                /** @description The most files; by default all. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": components["schemas"]["GrepEvent"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    implementations: {
        parameters: {
            query: {
                /** @description A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`. */
                name: string;
                /** @description The repository that is being read: what is near there comes first. */
                repo?: string;
                /** @description The file that is being read. */
                path?: string;
                /** @description The branch or tag that is being read. */
                rev?: string;
                /** @description The line of `path` on which the name stands, from 1. The name is then taken as it is meant there. */
                line?: number;
                /** @description Where on that line, in bytes from 1. */
                column?: number;
                /** @description How many implementations to return. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Definitions"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    left_out: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description Only the paths that hold this text in any case, and the folder that it lies in. */
                q?: string;
                /** @description How many files to return. */
                limit?: number;
                /** @description How many files to skip. */
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LeftOut"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    log: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description From the source's root. The file may have been deleted since. */
                path: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
                /** @description How many commits to return. */
                limit?: number;
                /** @description How many commits to skip. */
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileLog"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    paths: {
        parameters: {
            query?: {
                /** @description Letters of the path, in order, a mistyped file name, or a place such as `main.go:12`, a stack frame or a link. */
                q?: string;
                /** @description By default all. */
                repo?: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
                /** @description How many files to return. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Paths"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    raw: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description From the source's root. */
                path: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    references: {
        parameters: {
            query: {
                /** @description A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`. */
                name: string;
                /** @description The repository that is being read: what is near there comes first. */
                repo?: string;
                /** @description The file that is being read. */
                path?: string;
                /** @description The branch or tag that is being read. */
                rev?: string;
                /** @description The line of `path` on which the name stands, from 1. The name is then taken as it is meant there. */
                line?: number;
                /** @description Where on that line, in bytes from 1. */
                column?: number;
                /** @description How many files to return. */
                limit?: number;
                /** @description How many files to skip. */
                offset?: number;
                /** @description The most lines of one file. */
                lines?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["References"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    revisions: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Revisions"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    search: {
        parameters: {
            query: {
                /** @description The query, filters included. */
                q: string;
                /** @description How many files to return, or commits for `type:commit` and `type:diff`. */
                limit?: number;
                /** @description How many of them to skip. */
                offset?: number;
                /** @description Whether hits say what their scores are made of. */
                explain?: boolean;
                /**
                 * @description `exact` or `regex`: takes `q` as one string or one regex. Filters at the ends of a regex still apply, and
                 *     so do those at the ends of a string that is nowhere as a whole.
                 */
                mode?: string;
                /** @description `true` or `false`: as `case:yes` or `case:no`, unless `q` has one of these. */
                case?: boolean;
                /** @description Only the source of this name. */
                repo?: string;
                /** @description Only the branch or tag of this name. */
                rev?: string;
                /** @description Only the files below this folder. */
                folder?: string;
                /** @description Only this language and its dialects, in place of any that `q` asks for. */
                lang?: string;
                /** @description Any of `test`, `vendored` and `generated`, with commas between: leaves those files out. */
                hide?: string;
                /**
                 * @description Whether `total_files` and `facets` count all matching files, which may take much longer than a page.
                 *     A language's count then includes its dialects.
                 */
                count?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Results"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    sources: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    suggest: {
        parameters: {
            query?: {
                /** @description The query up to the caret. */
                q?: string;
                /** @description How many completions to return. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Suggestions"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    symbols: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description From the source's root. */
                path: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outline"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    tree: {
        parameters: {
            query: {
                /** @description The source's name. */
                repo: string;
                /** @description By default the root. */
                path?: string;
                /** @description A branch or tag; by default the repository's own default. */
                rev?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tree"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
    webhook: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** @description The code host's event */
        requestBody: {
            content: {
                "application/json": Record<string, never>;
            };
        };
        responses: {
            /** @description The repository will be synced, if it is a source */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The event changes no code */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiError"];
                };
            };
        };
    };
}
