<?xml version="1.0" encoding="UTF-8"?>
<!-- xsltproc -o profile.html pspmpi.xsl profile.xml -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat"/>

  <xsl:template match="/pspmpi">
    <html lang="en">
      <head>
        <title>MPI profile of <xsl:value-of select="@program"/></title>
        <style>
          :root { color-scheme: light dark; }
          body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; }
          table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
          th, td { padding: 0.15rem 0.6rem; text-align: right; }
          th:first-child, td:first-child { text-align: left; }
          tr.call td { border-top: 1px solid #8886; font-weight: 600; }
          tr.bin td:first-child { padding-left: 2rem; }
          summary { margin-top: 0.8rem; cursor: pointer; }
        </style>
      </head>
      <body>
        <h1>MPI profile of <xsl:value-of select="@program"/></h1>
        <p>
          <xsl:value-of select="@ranksProfiled"/> of <xsl:value-of select="@ranks"/> ranks,
          <xsl:value-of select="format-number(@seconds, '0.000')"/> s,
          <xsl:value-of select="@library"/>. Figures are summed over ranks.
        </p>
        <xsl:apply-templates select="profile"/>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="profile">
    <h2><xsl:value-of select="@name"/> (<xsl:value-of select="@kind"/>)</h2>
    <xsl:if test="@complete = 'false'"><p>This profile is incomplete.</p></xsl:if>
    <table>
      <tr>
        <th>Call and message size</th><th>Count</th><th>Time (s)</th><th>Bytes</th>
        <th>Fastest (s)</th><th>Slowest (s)</th>
      </tr>
      <xsl:apply-templates select="call">
        <xsl:sort select="@seconds" data-type="number" order="descending"/>
      </xsl:apply-templates>
    </table>
    <details>
      <summary>By rank</summary>
      <table>
        <tr><th>Rank</th><th>Calls</th><th>Time (s)</th><th>Bytes</th></tr>
        <xsl:for-each select="rank">
          <tr><xsl:apply-templates select="@id | @calls"/><xsl:apply-templates select="@seconds"/>
            <xsl:apply-templates select="@bytes"/></tr>
        </xsl:for-each>
      </table>
    </details>
  </xsl:template>

  <xsl:template match="call">
    <tr class="call">
      <td><xsl:value-of select="@name"/></td>
      <xsl:apply-templates select="@count | @seconds"/>
      <xsl:apply-templates select="@bytes | @minSeconds | @maxSeconds"/>
    </tr>
    <xsl:for-each select="bin[@count > 0]">
      <tr class="bin">
        <td><xsl:value-of select="@min"/> to <xsl:value-of select="@max"/> bytes</td>
        <xsl:apply-templates select="@count | @seconds"/>
      </tr>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="@seconds | @minSeconds | @maxSeconds">
    <td><xsl:value-of select="format-number(., '0.000000')"/></td>
  </xsl:template>

  <xsl:template match="@*">
    <td><xsl:value-of select="format-number(., '#,##0')"/></td>
  </xsl:template>
</xsl:stylesheet>
