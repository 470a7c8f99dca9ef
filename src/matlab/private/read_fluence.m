function fluence = read_fluence(file, cfg, summary)
%READ_FLUENCE mcxlab's first output, from a .tx3 file and the summary.
fluence = struct('data', []);
if isfile(file)
    words = read_words(file);
    gates = round((cfg.tend - field_or(cfg, 'tstart', 0)) / cfg.tstep);
    extents = [num2cell([double(words(2:4)'), gates]), later_axes(cfg), {[]}];
    fluence.data = reshape(typecast(words(5:end), 'single'), extents{:});
    if field_or(cfg, 'issaveref', 0)
        fluence.dref = max(-fluence.data, 0);
        fluence.data = max(fluence.data, 0);
    end
end
fluence.stat = struct('runtime', round(1000 * summary.seconds.transport), 'nphoton', summary.photons, ...
                      'energytot', summary.entered_weight, ...
                      'energyabs', summary.entered_weight * summary.absorbed_of_entered, ...
                      'normalizer', summary.normalizer, 'unitinmm', field_or(cfg, 'unitinmm', 1));
fluence.summary = summary;
end

function extents = later_axes(cfg)
% The 5th axis counts patterns or detectors. The 6th has the rest: sources, and cosine and sine parts.
has_parts = any(strcmpi(field_or(cfg, 'outputtype', 'flux'), {'rf', 'rfmus'}));
if ~has_parts && field_or(cfg, 'srcid', 0) ~= -1
    extents = {};
elseif field_or(cfg, 'replaydet', 0) == -1
    extents = {field_or(cfg, 'srcnum', 1) * size(cfg.detpos, 1)};
else
    extents = {field_or(cfg, 'srcnum', 1)};
end
end
