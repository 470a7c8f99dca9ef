function fluence = read_fluence(stem, cfg, summary)
%READ_FLUENCE mcxlab's first output, from the .tx3 files and the summary.
fluence = struct('data', []);
maps = field_or(summary, 'adjoint', {});
file = [stem, repmat('_fluence', 1, ~isempty(maps)), '.tx3'];
is_complex = field_or(summary, 'complex', false);
if isfile(file)
    [values, size3] = read_values(file, is_complex);
    gates = round((cfg.tend - field_or(cfg, 'tstart', 0)) / cfg.tstep);
    extents = [size3, {gates}, later_axes(cfg, is_complex, ~isempty(maps)), {[]}];
    fluence.data = reshape(values, extents{:});
    if field_or(cfg, 'issaveref', 0)
        % The real part of a modulated fluence may be negative in tissue too.
        escaped = real(fluence.data) < 0 & imag(fluence.data) == 0;
        fluence.dref = -real(fluence.data) .* escaped;
        fluence.data(escaped) = 0;
    end
end
if ~isempty(maps)
    [values, size3] = read_values([stem, '.tx3'], is_complex);
    values = reshape(values, size3{:}, [], numel(maps));
    for i = 1:numel(maps)
        fluence.(['j', strrep(maps{i}, 'dcoeff', 'd')]) = values(:, :, :, :, i);
    end
end
fluence.stat = struct('runtime', round(1000 * summary.seconds.transport), 'nphoton', summary.photons, ...
                      'energytot', summary.entered_weight, ...
                      'energyabs', summary.entered_weight * summary.absorbed_of_entered, ...
                      'normalizer', field_or(summary, 'normalizer', 1), 'unitinmm', field_or(cfg, 'unitinmm', 1));
fluence.summary = summary;
end

function [values, size3] = read_values(file, is_complex)
words = read_words(file);
size3 = num2cell(double(words(2:4)'));
values = typecast(words(5:end), 'single');
if is_complex
    values = complex(values(1:end / 2), values(end / 2 + 1:end));
end
end

function extents = later_axes(cfg, is_complex, is_adjoint)
% The 5th axis counts patterns or detectors. The 6th has the rest: sources, and cosine and sine parts.
has_parts = ~is_complex && any(strcmpi(field_or(cfg, 'outputtype', 'flux'), {'rf', 'rfmus'}));
if ~has_parts && ~is_adjoint && field_or(cfg, 'srcid', 0) >= 0
    extents = {};
elseif field_or(cfg, 'replaydet', 0) == -1 && ~is_complex && ~is_adjoint
    extents = {field_or(cfg, 'srcnum', 1) * size(cfg.detpos, 1)};
else
    extents = {field_or(cfg, 'srcnum', 1)};
end
end
